<?xml version='1.0' encoding='UTF-8'?>
<tileset version="1.10" name="tiles" tilewidth="16" tileheight="16" tilecount="160" columns="16">
 <image source="tiles.png" width="256" height="160" />
 <tile id="96" type="window" />
 <tile id="98" type="pedestal" />
 <tile id="99" type="grate" />
 <tile id="100" type="torch">
  <animation>
   <frame tileid="100" duration="140" />
   <frame tileid="101" duration="140" />
   <frame tileid="102" duration="140" />
  </animation>
 </tile>
 <tile id="112" type="fountain" />
 <tile id="116">
  <animation>
   <frame tileid="116" duration="140" />
   <frame tileid="117" duration="140" />
   <frame tileid="118" duration="140" />
   <frame tileid="119" duration="140" />
   <frame tileid="120" duration="140" />
  </animation>
 </tile>
 <tile id="121">
  <animation>
   <frame tileid="121" duration="140" />
   <frame tileid="122" duration="140" />
   <frame tileid="123" duration="140" />
   <frame tileid="124" duration="140" />
   <frame tileid="125" duration="140" />
   <frame tileid="126" duration="140" />
  </animation>
 </tile>
 <tile id="127">
  <animation>
   <frame tileid="127" duration="140" />
   <frame tileid="128" duration="140" />
   <frame tileid="129" duration="140" />
   <frame tileid="130" duration="140" />
   <frame tileid="131" duration="140" />
   <frame tileid="132" duration="140" />
  </animation>
 </tile>
 <tile id="133">
  <animation>
   <frame tileid="133" duration="140" />
   <frame tileid="134" duration="140" />
   <frame tileid="135" duration="140" />
   <frame tileid="136" duration="140" />
   <frame tileid="137" duration="140" />
   <frame tileid="138" duration="140" />
  </animation>
 </tile>
 <tile id="139">
  <animation>
   <frame tileid="139" duration="140" />
   <frame tileid="140" duration="140" />
   <frame tileid="141" duration="140" />
   <frame tileid="142" duration="140" />
   <frame tileid="143" duration="140" />
   <frame tileid="144" duration="140" />
  </animation>
 </tile>
 <tile id="145">
  <animation>
   <frame tileid="145" duration="140" />
   <frame tileid="146" duration="140" />
   <frame tileid="147" duration="140" />
   <frame tileid="148" duration="140" />
   <frame tileid="149" duration="140" />
   <frame tileid="150" duration="140" />
  </animation>
 </tile>
 <tile id="151">
  <animation>
   <frame tileid="151" duration="140" />
   <frame tileid="152" duration="140" />
   <frame tileid="153" duration="140" />
   <frame tileid="154" duration="140" />
   <frame tileid="155" duration="140" />
   <frame tileid="156" duration="140" />
  </animation>
 </tile>
</tileset>